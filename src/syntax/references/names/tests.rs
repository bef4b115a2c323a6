use std::path::Path;

use expect_test::{Expect, expect};

use super::drawings::aligned_edit;
use crate::syntax::references::Syntax;
use crate::syntax::{Role, Source};

fn show(text: &str) -> String {
    let source = Source::new(text.to_owned());
    let all = &source.references(Syntax::Markdown).0;
    let paths = all.iter().filter(|it| it.role == Role::Names).map(|name| {
        let after_cd = name
            .within
            .as_ref()
            .map(|within| format!("{within}/{}", name.plain_path()));
        let spellings = [
            after_cd.as_deref(),
            Some(name.plain_path()),
            name.without_top(),
        ];
        let readings: Vec<String> = spellings
            .into_iter()
            .filter_map(|it| super::join("", it?))
            .collect();
        format!(
            "{:?} «{}» {}\n",
            name.form,
            &text[name.span.clone()],
            readings.join(" or ")
        )
    });
    let commands = all.iter().filter_map(|it| {
        let folder = it
            .within
            .as_ref()
            .map(|folder| format!(" in {folder}"))
            .unwrap_or_default();
        Some(format!(
            "{:?} «{}» {}{folder}\n",
            it.call()?.manifest,
            &text[it.whole.clone()],
            it.path
        ))
    });
    paths.chain(commands).collect()
}

#[track_caller]
fn check(text: &str, expected: Expect) {
    expected.assert_eq(&show(text));
    assert_eq!(
        show(&format!(
            "\u{feff}\r\n{}",
            text.trim_end().replace('\n', "\r\n")
        )),
        show(text)
    );
}

#[test]
fn prose_code_spans_and_tables() {
    check(
        "Put it in src/db.ts. (See **docs/a.md**, `./b.ts:40`, `src/api/*.ts` and `my docs/설정 안내.md`.)\n\
         src/한글.ts를 읽고, 設定はsrc/c.tsにある。 `app/(shop)/[id]/page.tsx`\n\n| A | lib/a.ts |\n",
        expect![[r#"
            Prose «src/db.ts» src/db.ts
            Prose «docs/a.md» docs/a.md
            Code «./b.ts» b.ts
            Code «src/api/» src/api
            Code «my docs/설정 안내.md» my docs/설정 안내.md
            Argument «docs/설정» docs/설정
            Argument «안내.md» 안내.md
            Prose «src/한글.ts» src/한글.ts
            Prose «src/c.ts» src/c.ts
            Code «app/(shop)/[id]/page.tsx» app/(shop)/[id]/page.tsx
            TableCell «lib/a.ts» lib/a.ts
        "#]],
    );
}

#[test]
fn what_is_no_path_or_has_its_own_diagnostic() {
    check(
        "@docs/a.md [`docs/b.md`](docs/b.md) [docs/c.md](https://x.org/c.md) `/src/a.ts` `~/a/b.md`\n\
         `test` `*.ts` https://x.org/a/b.md `$HOME/a.ts` `<name>/a.ts` <!-- src/a.ts -->\n\n```ts\n// src/db.ts\n```\n",
        expect![[""]],
    );
    assert_eq!(show("---\npaths: src/a.ts\n---\n"), "");
}

#[test]
fn shell_blocks() {
    check(
        "```sh\n$ npx tsx ./src/db.ts --config=a/b.json # or lib/c.ts\ncd web && cat \"my notes/a b.md\"\n\n\
         cat > out.txt <<EOF\nsample/a.ts\nEOF\ncurl https://x.org/?a=b/c.ts \"$ROOT\"/a.ts\n```\n",
        expect![[r#"
            Argument «./src/db.ts» src/db.ts
            Argument «a/b.json» a/b.json
            Prose «lib/c.ts» lib/c.ts
            Argument «my notes/a b.md» web/my notes/a b.md or my notes/a b.md
            Argument «notes/a» web/notes/a or notes/a
            Argument «b.md» web/b.md or b.md
        "#]],
    );
}

#[test]
fn what_a_command_writes_or_deletes_is_no_name() {
    check(
        "```sh\nrun a.py --output b.md -o c.md --out=d.md > e.txt >>f.txt\ncat g.md | tee h.md\nrm -f i.md j/k.md\n```\n",
        expect![[r#"
            Argument «a.py» a.py
            Argument «g.md» g.md
        "#]],
    );
}

#[test]
fn a_package_is_no_path() {
    check(
        "```sh\nsudo npm i -g backlog.md chart.js ./local.tgz\npnpm --filter web add three.js\nyarn global add p5.js\n\
         npx -y backlog.md a.md\npnpm dlx reveal.js b.md\nnpm run add c.md\npip install -r d.txt\n```\n",
        expect![[r#"
            Argument «./local.tgz» local.tgz
            Argument «a.md» a.md
            Argument «b.md» b.md
            Argument «c.md» c.md
            Argument «d.txt» d.txt
            Package «npm run add» add
        "#]],
    );
}

#[test]
fn commands() {
    check(
        "npm run prose\n\n```\nnpm run a -w web -- --x\nnpm test\nCI=1 pnpm --filter @x/web b:c --watch\npnpm -C web run d\n\
         (cd api && yarn e)\nyarn workspace web f\nbun run g | tee log\nmake -j 4 -C db X=1 h i\njust j arg\n```\n",
        expect![[r#"
            Package «npm run a» a in web
            Package «npm test» test
            Package «pnpm --filter @x/web b:c» b:c in @x/web
            Package «pnpm -C web run d» d in web
            Package «yarn e» e in api
            Package «yarn workspace web f» f in web
            Package «bun run g» g
            Makefile «make -j 4 -C db X=1 h» h in db
            Makefile «make -j 4 -C db X=1 h i» i in db
            Justfile «just j» j
        "#]],
    );
    let silent = "`npm install` `pnpm add x` `bun test` `yarn dlx x` `npm run <name>` `npm run x --if-present` \
                  `pnpm test:*` `make -f other x` `just --list` `echo make x` `make`";
    assert_eq!(show(silent), "");
}

#[test]
fn a_box_drawing() {
    check(
        "```\nshop/\n├── src/\n│   ├── app.ts   # calls lib/x.ts\n│   │              and more.ts\n│   ├── {name}/\n│   │   └── a.ts\n\
         │   └── jobs\n│       ├── my mail.ts\n│       └── ...\n└── package.json\n```\n",
        expect![[r#"
            Drawing «shop/» shop
            Drawing «src/» shop/src or src
            Drawing «app.ts» shop/src/app.ts or src/app.ts
            Prose «lib/x.ts» lib/x.ts
            Drawing «jobs» shop/src/jobs or src/jobs
            Drawing «my mail.ts» shop/src/jobs/my mail.ts or src/jobs/my mail.ts
            Drawing «package.json» shop/package.json or package.json
        "#]],
    );
}

#[test]
fn other_drawings() {
    check(
        "```text\n.\n|-- a/\n|   `-- b.ts\n+-- c.ts\n```\n\n```\nsrc/\n  jobs/    the queue\n    mail.ts\n  db.ts\nlib/\n  e.ts\nmake all\n```\n\n\
         ```\n~/.config/\n└── f.json\n```\n\ndocs/\n├─ g.md\n",
        expect![[r#"
            Drawing «a/» a
            Drawing «b.ts» a/b.ts
            Drawing «c.ts» c.ts
            Drawing «src/» src
            Drawing «jobs/» src/jobs or jobs
            Drawing «mail.ts» src/jobs/mail.ts or jobs/mail.ts
            Drawing «db.ts» src/db.ts or db.ts
            Drawing «lib/» lib
            Drawing «e.ts» lib/e.ts
            Drawing «docs/» docs
            Drawing «g.md» docs/g.md or g.md
            Makefile «make all» all
        "#]],
    );
}

#[test]
fn a_top_line_is_the_project_only_if_the_drawing_fits() {
    let source = Source::new("```\nshop/\n├── README.md\n├── a.ts\n└── b.ts\n```\n".to_owned());
    let all = source.references(Syntax::Markdown);
    let readme = &all.0[1];
    let fits = |files: &[&str]| {
        all.drawing_fits(readme, Path::new("README.md"), |path| {
            files.iter().any(|it| path == *it)
        })
    };
    assert_eq!(
        (fits(&["README.md", "a.ts"]), fits(&["README.md"])),
        (true, false)
    );
    assert_eq!(all.parent(readme).unwrap().plain_path(), "shop");
}

#[test]
fn a_comment_keeps_its_column() {
    let renamed = |text: &str, new: &str| {
        let start = text.find("db.ts").unwrap();
        crate::text::apply(text, &[aligned_edit(text, &(start..start + 5), new)]).unwrap()
    };
    assert_eq!(
        renamed("├── db.ts     # x", "store.ts"),
        "├── store.ts  # x"
    );
    assert_eq!(renamed("├── db.ts     # x", "저장.ts"), "├── 저장.ts   # x");
    assert_eq!(
        renamed("├── db.ts  # x", "long-name.ts"),
        "├── long-name.ts # x"
    );
    assert_eq!(
        renamed("├── db.ts # x\n└── a.ts  # y", "d.ts"),
        "├── d.ts  # x\n└── a.ts  # y"
    );
    assert_eq!(
        renamed("├── db.ts # x\n└── a.ts # y", "d.ts"),
        "├── d.ts # x\n└── a.ts # y"
    );
}

#[test]
fn huge_input_is_read_up_to_the_limit() {
    let count = |piece: &str| {
        Source::new(format!("```\n{} a/b.ts\n```\n", piece.repeat(100_000)))
            .references(Syntax::Markdown)
            .0
            .len()
    };
    assert_eq!(
        [count("─"), count("├── a.ts\n")],
        [1, crate::syntax::limits::NAMES]
    );
}

proptest::proptest! {
    #![proptest_config(crate::fixture::seeded(500))]

    #[test]
    fn spans_are_in_the_text(text in r#"(```\n|\n|\r|  | |`|├── |│|\|--|a/|b\.ts|한|は|[-*#:()\[\]"'=@.]|\]\(|make |cd |npm run ){0,40}"#) {
        let source = Source::new(text.clone());
        for name in source.references(Syntax::Markdown).names_from(0) {
            let written = text[name.span.clone()].trim_start_matches("./");
            proptest::prop_assert!(name.path.ends_with(written));
            aligned_edit(&text, &name.span, "x");
        }
        for command in source.references(Syntax::Markdown).0.iter().filter(|it| it.role == Role::Calls) {
            proptest::prop_assert_eq!(&text[command.span.clone()], &command.path);
        }
    }
}
