"""Reading an MSCX tree into a `Score`."""
