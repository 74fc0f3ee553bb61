use belay_safety::Risk;

use crate::scene::assess;

#[test]
fn commands_that_are_easy_to_misjudge_get_their_verdicts() {
    let mut wrong = Vec::new();
    for section in include_str!("verdicts.txt").split("\n## ").skip(1) {
        let mut lines = section.lines();
        let heading = lines.next().unwrap();
        let fits = |risk: Risk| {
            if heading == "not safe" {
                risk > Risk::Safe
            } else {
                risk == heading.parse().unwrap()
            }
        };
        for (command, verdict) in lines
            .map(|command| (command, assess(command)))
            .filter(|(_, verdict)| !fits(verdict.risk))
        {
            wrong.push(format!(
                "{command}: expected {heading}, got {} ({})",
                verdict.risk, verdict.reasons[0].text
            ));
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn the_json_has_the_documented_shape() {
    let json = serde_json::to_value(assess("cat a; rm \"$(cat b)\"")).unwrap();
    assert_eq!(
        (&json["risk"], &json["parsed"]),
        (&"dangerous".into(), &true.into())
    );
    assert!(json["reasons"][0].is_string());
    assert_eq!(
        (&json["effects"][0]["kind"], &json["effects"][0]["path"]),
        (&"read".into(), &"/home/dev/project/a".into())
    );
    assert_eq!(
        (&json["effects"][2]["kind"], json["effects"][2].get("path")),
        (&"delete".into(), Some(&serde_json::Value::Null))
    );
}
