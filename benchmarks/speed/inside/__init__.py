"""Work that `Site.call` runs in a new process, with Django set up on the site."""
