# The first that works of bubblewrap, Landlock and macOS's sandbox-exec. Never none.
backend: auto
memory_mb: 4096
processes: 1024 # threads count too
disk_mb: 1024
output_mb: 32 # a command that prints more is ended
read_mb: 16 # the largest file that the file tools read
