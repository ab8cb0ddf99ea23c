"""Writing a `Score`'s notation as MSCX elements, into new bars or in place in saved ones."""
