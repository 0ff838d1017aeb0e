"""Live VR devices, over the VMC protocol. Nothing here needs Blender, or a thread."""

# These are here, with no imports, so that the sidebar and the command's help can use them.
LOOPBACK = "127.0.0.1"
PORT = 39539  # Where performers' tools send, unless told otherwise.
