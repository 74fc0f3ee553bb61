# A small project with one of everything. The caller commits it.
set -e
mkdir -p src/deep/er docs empty build/cache 'with space' ../outside
for name in one two three; do printf 'int %s(void) { return 8080; }\n' "$name" > "src/$name.c"; done
printf 'int main(void) { return 0; }\n' > src/main.c
printf 'app: src/main.c src/one.c\n\tcc -o app src/main.c src/one.c\n' > Makefile
seq 1 2000 > docs/numbers.txt
printf 'pear\napple\nfig\n' > docs/fruit.txt
printf 'port = 8080\n' > app.ini
printf 'deep\n' > src/deep/er/leaf
printf 'cached\n' > build/cache/blob.o
printf 'odd\n' | tee 'with space/é.txt' ./-dash "$(printf 'not-utf8-\377')" > /dev/null
printf 'theirs\n' > ../outside/note
printf '#!/bin/sh\n' > run.sh
chmod 755 run.sh
printf 'fixed\n' > read-only
chmod 444 read-only
head -c 100000 /dev/urandom > data.bin
printf 'shared\n' > twin-a
ln twin-a docs/twin-b
ln -s app.ini link
ln -s nowhere dangling
ln -s ../outside out
python3 - <<'PYTHON'
import os, sqlite3
database = sqlite3.connect("app.db")
database.executescript("create table t(a); insert into t values (1), (2)")
database.close()
os.setxattr("app.ini", "user.origin", b"test")
os.setxattr("docs", "user.colour", b"red")
PYTHON
tar -cf bundle.tar src docs
