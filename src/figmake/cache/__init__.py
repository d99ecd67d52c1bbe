"""The result cache: earlier versions of each step's outputs, by the content of its inputs."""
