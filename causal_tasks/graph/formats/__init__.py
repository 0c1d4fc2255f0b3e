"""A graph in other tools' formats, a module for each. `Graph` imports one only when it is used."""
