"""Rules, records, pages, tournaments and the command line of Moose Referee."""
