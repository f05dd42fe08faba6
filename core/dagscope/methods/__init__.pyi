from .catalogue import METHODS as METHODS
from .cscs.path import checked_lambdas as checked_lambdas
from .fitting import fit as fit
from .fitting import with_lambda as with_lambda
from .options import OPTIONS as OPTIONS
from .pic.moments import FEWEST_ROWS as FEWEST_ROWS
from .replication.halves import possible_units as possible_units
from .settings import Settings as Settings
