//! What tower-lsp gets wrong: it hangs on `exit` and on a panic, refuses `"params": null` and unknown enum values,
//! and leaves a `$/` request unanswered.

use std::panic::AssertUnwindSafe;
use std::task::{Context, Poll};

use futures::FutureExt;
use futures::future::{self, BoxFuture};
use tower_lsp::jsonrpc::{Error, Request, Response};
use tower_service::Service;

use super::capabilities;

pub struct Guard<S> {
    inner: S,
    is_shut_down: bool,
}

impl<S> Guard<S> {
    pub fn new(inner: S) -> Guard<S> {
        Guard {
            inner,
            is_shut_down: false,
        }
    }
}

impl<S> Service<Request> for Guard<S>
where
    S: Service<Request, Response = Option<Response>, Future: Send + 'static, Error: Send + 'static>,
{
    type Response = Option<Response>;
    type Error = S::Error;
    type Future = BoxFuture<'static, Result<Option<Response>, S::Error>>;

    fn poll_ready(&mut self, context: &mut Context<'_>) -> Poll<Result<(), S::Error>> {
        self.inner.poll_ready(context)
    }

    fn call(&mut self, request: Request) -> Self::Future {
        let (method, id, params) = request.into_parts();
        if method == "exit" {
            std::process::exit(i32::from(!self.is_shut_down));
        }
        if method.starts_with("$/")
            && let Some(id) = id
        {
            return future::ok(Some(Response::from_error(id, Error::method_not_found()))).boxed();
        }
        self.is_shut_down |= method == "shutdown";
        let params = match params {
            _ if method == "shutdown" => None,
            Some(params) if method == "initialize" => Some(capabilities::without_enums(&params)),
            Some(params) if !params.is_null() => Some(params),
            _ if method == "initialized" => Some(serde_json::json!({})),
            _ => None,
        };
        let mut request = Request::build(method);
        if let Some(id) = &id {
            request = request.id(id.clone());
        }
        if let Some(params) = params {
            request = request.params(params);
        }
        let failure = move |_| Ok(id.map(|id| Response::from_error(id, Error::internal_error())));
        AssertUnwindSafe(self.inner.call(request.finish()))
            .catch_unwind()
            .map(|outcome| outcome.unwrap_or_else(failure))
            .boxed()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Panics;

    impl Service<Request> for Panics {
        type Response = Option<Response>;
        type Error = ();
        type Future = BoxFuture<'static, Result<Option<Response>, ()>>;

        fn poll_ready(&mut self, _: &mut Context<'_>) -> Poll<Result<(), ()>> {
            Poll::Ready(Ok(()))
        }

        fn call(&mut self, _: Request) -> Self::Future {
            async { panic!("a fault in a handler") }.boxed()
        }
    }

    #[test]
    fn a_panic_costs_one_answer() {
        let answer = Guard::new(Panics)
            .call(Request::build("textDocument/hover").id(7).finish())
            .now_or_never();
        assert_eq!(
            answer,
            Some(Ok(Some(Response::from_error(
                7.into(),
                Error::internal_error()
            ))))
        );
    }
}
