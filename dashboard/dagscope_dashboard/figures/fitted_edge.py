"""An edge's parameters as the whole graph fits them, one point a domain."""

from collections.abc import Collection

import plotly.graph_objects as go
from plotly.subplots import make_subplots

from dagscope.graph import EdgeKey, Result
from dagscope_dashboard import text
from dagscope_dashboard.figures.by_domain import weights_of
from dagscope_dashboard.figures.domain_points import domain_points, error_bars
from dagscope_dashboard.figures.style import styled


def fitted_edge(result: Result, edge: EdgeKey, highlighted: Collection[str], errors: bool) -> go.Figure:
    """The cause's noise variance against the edge's weight, and against the effect's noise variance."""
    domains, parameters = result.dataset.domains, result.parameters
    cause, effect = (text.plotly(text.shortened(name)) for name in (edge.source, edge.target))
    noise = parameters.noise.rename(columns={"variance": "value"}).set_index("variable")
    panels = {f"Weight on {effect}": weights_of(result, edge).rename(columns={"weight": "value"})}
    if edge.source != edge.target:
        panels[f"Noise variance of {effect}"] = noise.loc[[edge.target]]
    across = noise.loc[[edge.source]]
    figure = make_subplots(1, len(panels), horizontal_spacing=0.15)
    for column, (title, table) in enumerate(panels.items(), 1):
        points = domain_points(domains, highlighted).update(
            x=across["value"].to_numpy(),
            y=table["value"].to_numpy(),
            error_x=error_bars(across["standard_error"], errors),
            error_y=error_bars(table["standard_error"], errors),
            hovertemplate="<b>%{hovertext}</b><br>%{x:.3g}, %{y:.3g}<extra></extra>",
        )
        figure.add_trace(points, 1, column)
        figure.update_yaxes(title_text=title, row=1, col=column)
    figure.update_xaxes(title_text=f"Noise variance of {cause}")
    return styled(figure, 380, showlegend=False, dragmode="select", hovermode="closest")
