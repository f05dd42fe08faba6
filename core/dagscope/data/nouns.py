"""What the user calls the variables, rows and domains of their data."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Noun:
    one: str
    many: str

    @property
    def indefinite(self) -> str:
        return f"{'an' if self.one[0] in 'aeiou' else 'a'} {self.one}"

    def counted(self, number: int) -> str:
        return f"{number:,} {self.one if number == 1 else self.many}"


@dataclass(frozen=True)
class Nouns:
    """Sentences about the data use these. The names of options and of tables' columns never do."""

    variable: Noun = Noun("variable", "variables")
    row: Noun = Noun("row", "rows")
    domain: Noun = Noun("domain", "domains")
