"""What any server or command needs: tasks, files, SQLite, HTTP and limits."""
