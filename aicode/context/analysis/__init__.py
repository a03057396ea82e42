"""The code, security, test and deployment analysers. `registry` lists them."""
