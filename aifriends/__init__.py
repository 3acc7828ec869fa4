"""The site: settings, URLs, serving, jobs, commands and the API envelope."""
