"""The command line. A command imports torch only after its input has been checked."""
