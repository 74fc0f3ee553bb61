use belay_recipes::{Platform, Recipes, Target};

fn ask(recipes: &Recipes, request: &str) -> Option<String> {
    let found = recipes.answer(request, &Target::new(Platform::Gnu, &|_| true));
    found.map(|found| found.command)
}

fn documented_file() -> &'static str {
    let manual = include_str!("../../../../../docs/recipes.md");
    manual
        .split("```toml")
        .nth(1)
        .unwrap()
        .split("```")
        .next()
        .unwrap()
}

#[test]
fn the_file_in_the_manual_works() {
    let mut recipes = Recipes::builtin();
    recipes.add_file("team.toml", documented_file()).unwrap();
    assert_eq!(
        ask(&recipes, "could you ship billing to prod?").unwrap(),
        "./deploy.sh billing --stage production"
    );
    assert_eq!(ask(&recipes, "deploy billing to staging at midnight"), None);
}

#[test]
fn a_recipe_replaces_the_one_with_its_id() {
    let mut recipes = Recipes::builtin();
    let file = "[[recipe]]\nid = 'disk.free'\ntitle = 'Disks'\nsay = 'disk space'\nsh = 'duf'\nexamples = 'disk space'";
    recipes.add_file("mine.toml", file).unwrap();
    assert_eq!(ask(&recipes, "show disk space").unwrap(), "duf");
}

#[test]
fn a_faulty_file_is_explained_and_adds_nothing() {
    let mut recipes = Recipes::builtin();
    let count = recipes.list().count();
    for (from, to, cause) in [
        ("acts = true", "acts = ", "line"),
        ("acts = true", "act = true", "unknown field `act`"),
        ("@ship <", "@shop <", "no word class `@shop`"),
        ("<app:name>", "<app:nom>", "no slot type `nom`"),
        ("sh <app>", "sh <ap>", "no value for `<ap>`"),
        ("sh <app>", "sh", "would ignore the value of `<app>`"),
        ("sh <app>", "sh \\\"<app>\\\"", "inside double quotes"),
        ("ship = \"", "ship = \"@ship ", "includes itself"),
        ("deploy billing to", "launch billing to", "gets no answer"),
    ] {
        assert!(documented_file().contains(from), "{from}");
        let error = recipes
            .add_file("team.toml", &documented_file().replace(from, to))
            .unwrap_err();
        let message = error.to_string();
        assert!(
            message.contains("team.toml") && message.contains(cause),
            "{message}"
        );
        assert!(error.hint().is_some());
        assert_eq!(recipes.list().count(), count);
    }
}
