# Makes the scratch folder a repository with some history, and a remote inside its own .git.
set -e
git init -q -b main .
git config user.name Test
git config user.email test@example.com
git add notes.txt config.json
git commit -qm 'Add login'
git tag v1.0.0
git branch develop
git branch old-feature
for name in old.txt new.txt README.md; do
    git add "$name"
    git commit -qm "Add $name"
done
git init -q --bare .git/origin.git
git remote add origin .git/origin.git
git push -qu origin main develop old-feature
echo stashed >> config.json
git stash -q
echo changed >> notes.txt
