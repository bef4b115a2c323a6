//! A code action that has the client ask for patterns, and the two commands that take the answer.

use std::path::Path;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use tower_lsp::lsp_types::{CodeAction, CodeActionKind, Command, Url};

use super::code_actions::{OUT_OF_DATE, digest};
use super::commands::{CHOOSE_PATHS, SAVE_TOGETHER};
use super::question::Question;
use crate::files::change::Change;
use crate::ide::prompts::{Answered, Prompt};
use crate::model::Document;

/// The client shows the title, and hands all of it back.
#[derive(Deserialize, Serialize)]
pub struct PathsQuestion {
    uri: Url,
    title: String,
    digest: String,
    prompt: Prompt,
}

pub fn action(uri: &Url, document: &Document<'_>, (title, prompt): (String, Prompt)) -> CodeAction {
    let kind = match prompt {
        Prompt::Extract(_) => CodeActionKind::REFACTOR_EXTRACT,
        Prompt::Scope => CodeActionKind::REFACTOR_REWRITE,
    };
    let asked = PathsQuestion {
        uri: uri.clone(),
        title: title.trim_end_matches('…').to_owned(),
        digest: digest(document),
        prompt,
    };
    CodeAction {
        command: Some(Command::new(
            title.clone(),
            CHOOSE_PATHS.to_owned(),
            Some(vec![json!(asked)]),
        )),
        title,
        kind: Some(kind),
        ..CodeAction::default()
    }
}

/// What a client runs after it has moved text from the question's file into another.
pub fn save_together(question: &Question<'_>, to: &Path) -> Option<Command> {
    if !question.connection.client.saves_together {
        return None;
    }
    let from = question.connection.documents.uri(question.name)?;
    let to = question.connection.session.name_of(to, question.name);
    let files = json!({ "from": from, "to": question.connection.documents.uri(&to)? });
    Some(Command::new(
        "Save together".to_owned(),
        SAVE_TOGETHER.to_owned(),
        Some(vec![files]),
    ))
}

impl PathsQuestion {
    pub fn preview(&self, question: &Question<'_>, typed: &str) -> Value {
        self.about(question, |document| {
            Ok(json!({ "message": self.prompt.preview(document, typed)? }))
        })
    }

    pub fn edit(&self, question: &Question<'_>, typed: &str) -> Value {
        self.about(question, |document| {
            let Answered { changes, notes } =
                self.prompt.answer(question.model, document, typed)?;
            let edit = question
                .edit(&changes)
                .ok_or("This editor cannot create a file.")?;
            let command = changes.iter().find_map(|change| match change {
                Change::Create(to, _) => save_together(question, to),
                Change::Edit(..) | Change::Rename(..) => None,
            });
            Ok(json!({ "edit": edit, "command": command, "notes": notes }))
        })
    }

    /// A refusal is an answer like any other, since most of what is typed on the way matches nothing.
    fn about(
        &self,
        question: &Question<'_>,
        answer: impl FnOnce(&Document<'_>) -> Result<Value, String>,
    ) -> Value {
        let answer = question
            .about(|document, _| (digest(document) == self.digest).then(|| answer(document)));
        let answer = answer.unwrap_or_else(|| Err(OUT_OF_DATE.to_owned()));
        answer.unwrap_or_else(|refusal| json!({ "refusal": refusal }))
    }
}
