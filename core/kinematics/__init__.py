"""How a body's parts move and reach, whatever moves them."""
