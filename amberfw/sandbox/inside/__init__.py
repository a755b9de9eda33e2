"""The executor: the one program of ours that runs inside a sandbox.

amberfw's files are not visible there, so these modules arrive compiled, over the control socket.
They start once a trial, so they import only each other and Python's C modules (`posix`, not `os`).
"""
