"""What there is to say about a network, on the page and on the command line alike."""
