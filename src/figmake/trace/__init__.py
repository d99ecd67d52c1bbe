"""Find out everything that a running script depends on, without being told."""
