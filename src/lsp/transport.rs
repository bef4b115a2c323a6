//! Messages on standard input and output. tower-lsp's own loop stops reading at the first malformed one.

use std::io::{self, BufRead, BufReader, Read, Write};

use futures::stream::FuturesUnordered;
use futures::{SinkExt, StreamExt};
use serde::Serialize;
use serde_json::Value;
use tokio::sync::mpsc::{UnboundedSender, unbounded_channel};
use tower_lsp::ClientSocket;
use tower_lsp::jsonrpc::{Error, Id, Request, Response};
use tower_service::Service;

const LENGTH_HEADER: &[u8] = b"content-length:";

#[derive(Debug, PartialEq)]
enum Message {
    Request(Request),
    Response(Response),
    /// With the error to answer.
    Malformed(Response),
}

/// Returns when the input has ended and all that came before is answered, or when the output is closed.
pub async fn serve<S>(mut service: S, socket: ClientSocket) -> io::Result<()>
where
    S: Service<Request, Response = Option<Response>>,
{
    let (mut our_requests, mut their_responses) = socket.split();
    let (sender, mut input) = unbounded_channel();
    std::thread::spawn(move || read_input(&sender));
    // It starts its futures in the order in which they came, which keeps changes in order.
    let mut running = FuturesUnordered::new();
    let mut is_open = true;
    while is_open || !running.is_empty() {
        tokio::select! {
            biased;
            messages = input.recv(), if is_open => {
                is_open = messages.is_some();
                for message in messages.into_iter().flatten() {
                    match message {
                        // Until this is answered, tower-lsp drops whatever else it is given.
                        Message::Request(request) if request.method() == "initialize" => {
                            answer(service.call(request).await)?;
                        }
                        Message::Request(request) => running.push(service.call(request)),
                        Message::Response(response) => drop(their_responses.send(response).await),
                        Message::Malformed(error) => write(&error)?,
                    }
                }
            }
            Some(request) = our_requests.next() => write(&request)?,
            Some(outcome) = running.next() => answer(outcome)?,
        }
    }
    Ok(())
}

fn answer<E>(outcome: Result<Option<Response>, E>) -> io::Result<()> {
    match outcome {
        Ok(Some(response)) => write(&response),
        Ok(None) | Err(_) => Ok(()),
    }
}

fn write(message: &impl Serialize) -> io::Result<()> {
    let body = serde_json::to_string(message)?;
    let mut output = io::stdout().lock();
    write!(output, "Content-Length: {}\r\n\r\n{body}", body.len())?;
    output.flush()
}

/// Messages that arrive together are handed on together, so that a request that is cancelled already does no work.
fn read_input(sender: &UnboundedSender<Vec<Message>>) {
    let mut input = BufReader::new(io::stdin().lock());
    let mut messages = Vec::new();
    while let Some(message) = read_message(&mut input) {
        messages.push(message);
        let has_more = !input.buffer().trim_ascii().is_empty();
        if !has_more && sender.send(std::mem::take(&mut messages)).is_err() {
            return;
        }
    }
    drop(sender.send(messages));
}

/// `None` at the end of the input.
fn read_message(input: &mut impl BufRead) -> Option<Message> {
    let mut length = None;
    let mut has_headers = false;
    loop {
        let line = input.split(b'\n').next()?.ok()?;
        if !line.trim_ascii().is_empty() {
            length = content_length(&line).or(length);
            has_headers = true;
        } else if has_headers {
            break;
        }
    }
    let Some(length) = length else {
        return Some(Message::Malformed(Response::from_error(
            Id::Null,
            Error::parse_error(),
        )));
    };
    let mut body = Vec::new();
    input.take(length).read_to_end(&mut body).ok()?;
    Some(parse(&body))
}

/// The header may follow what is left of a message whose length was wrong.
fn content_length(line: &[u8]) -> Option<u64> {
    let start =
        memchr::memmem::rfind(&line.to_ascii_lowercase(), LENGTH_HEADER)? + LENGTH_HEADER.len();
    str::from_utf8(line[start..].trim_ascii())
        .ok()?
        .parse()
        .ok()
}

fn parse(body: &[u8]) -> Message {
    let Ok(value) = serde_json::from_slice::<Value>(body) else {
        return Message::Malformed(Response::from_error(Id::Null, Error::parse_error()));
    };
    // The id of a response is one of ours, and would name another request to the client.
    let (id, message) = if value.get("method").is_some() {
        (
            value["id"].clone(),
            serde_json::from_value(value).map(Message::Request),
        )
    } else {
        (
            Value::Null,
            serde_json::from_value(value).map(Message::Response),
        )
    };
    let id = serde_json::from_value(id).unwrap_or_default();
    message
        .unwrap_or_else(|_| Message::Malformed(Response::from_error(id, Error::invalid_request())))
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOUND: &str = r#"{"jsonrpc":"2.0","method":"m"}"#;

    fn framed(body: &str) -> String {
        format!("Content-Length: {}\r\n\r\n{body}", body.len())
    }

    #[test]
    fn a_malformed_message_costs_one_error() {
        let not_json = || Response::from_error(Id::Null, Error::parse_error());
        let invalid = |id| Response::from_error(id, Error::invalid_request());
        let cases = [
            (framed(r#"{"id": 1, "method": "#), not_json()),
            (framed(""), not_json()),
            (format!("Content-Length: many\r\n\r\n{SOUND}"), not_json()),
            (format!("Content-Type: text\r\n\r\n{SOUND}"), not_json()),
            (format!("Content-Length: 5\r\n\r\n{SOUND}"), not_json()),
            (framed("[1, 2]"), invalid(Id::Null)),
            (framed(r#"{"jsonrpc":"2.0","id":4}"#), invalid(Id::Null)),
            (
                framed(r#"{"jsonrpc":"2.0","id":4,"method":7}"#),
                invalid(4.into()),
            ),
        ];
        for (malformed, error) in cases {
            let bytes = malformed.clone() + &framed(SOUND);
            let mut input = bytes.as_bytes();
            let messages: Vec<Message> = std::iter::from_fn(|| read_message(&mut input)).collect();
            let sound = Message::Request(Request::build("m").finish());
            assert_eq!(messages, [Message::Malformed(error), sound], "{malformed}");
        }
    }

    #[test]
    fn headers_in_any_order_and_case() {
        let bytes = format!(
            "\r\ncontent-length:{}\r\nContent-Type: application/json\r\n\r\n{SOUND}",
            SOUND.len()
        );
        assert!(matches!(
            read_message(&mut bytes.as_bytes()),
            Some(Message::Request(_))
        ));
    }
}
