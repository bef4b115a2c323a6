//! Our Markdown for a client that shows none.

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

pub fn from_markdown(markdown: &str) -> String {
    let mut text = String::new();
    for event in Parser::new(markdown) {
        match event {
            Event::Text(it) | Event::Code(it) | Event::Html(it) | Event::InlineHtml(it) => {
                text += &it
            }
            Event::Start(Tag::Item) => text += "- ",
            Event::End(TagEnd::Paragraph | TagEnd::Heading(_)) => text += "\n\n",
            Event::End(TagEnd::Item | TagEnd::List(_) | TagEnd::CodeBlock)
            | Event::SoftBreak
            | Event::HardBreak => {
                text += "\n";
            }
            _ => {}
        }
    }
    text.trim_end().to_owned()
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_the_markup_goes() {
        let markdown = "**2 files** match `src/**`:\n\n- [a.ts](file:///a.ts)\n- b\n\n```text\n# *As written*\n```\n\nEnd.";
        assert_eq!(
            super::from_markdown(markdown),
            "2 files match src/**:\n\n- a.ts\n- b\n\n# *As written*\n\nEnd."
        );
    }
}
