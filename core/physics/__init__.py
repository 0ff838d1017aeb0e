"""A body that moves by its own joint torques and by contact, in MuJoCo."""
