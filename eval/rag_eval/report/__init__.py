"""Tables, plots and the HTML report of a run, which opens offline."""
