"""The PySide6 widgets. They show a Session and call its actions; they hold no logic of their own."""
