"""One turn: a job claims it, the runner plays it apart from the request, and the job commits it whole."""
