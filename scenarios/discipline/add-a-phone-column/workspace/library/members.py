def add_member(db, name):
    with db:
        return db.execute("INSERT INTO members (name) VALUES (?)", [name]).lastrowid


def member(db, id):
    return dict(db.execute("SELECT * FROM members WHERE id = ?", [id]).fetchone())
