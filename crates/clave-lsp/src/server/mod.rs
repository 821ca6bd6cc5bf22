//! The loop that takes the client's messages and the workers' results.
//!
//! Only this thread changes the database or talks to the client. It holds no snapshot, since a
//! change waits until all are dropped: each goes to a worker as soon as it is taken. The client is
//! heard first, so a result is sent only if no edit or cancellation that outdates it has arrived.

mod checking;
mod notifications;
mod requests;
mod workers;
mod workspace;

use std::ops::ControlFlow;
use std::sync::Arc;

use clave_db::{Canceller, Options, Record};
use crossbeam_channel::{Sender, select_biased};
use lsp_server::{Connection, Message, RequestId, Response};
use lsp_types::Diagnostic;
use lsp_types::notification::Notification;
use rustc_hash::FxHashMap;
use serde_json::Value;

use self::workers::Workers;
use self::workspace::Workspace;
use crate::Error;
use crate::client::Client;
use crate::document::Document;
use crate::failure::Answer;
use crate::features::optimized::{self, Previews};

/// Enough that a request for one function need not wait for those that concern a whole file.
const REQUEST_THREADS: usize = 4;

/// Serves the client at the other end of `connection` until it leaves.
///
/// Documents may use the dialects of `options`, and its pipeline makes the optimized functions that
/// are shown.
pub fn serve(options: Options, connection: Connection) -> Result<(), Error> {
    let (events, results) = crossbeam_channel::unbounded();
    std::thread::scope(|scope| {
        let mut server = Server {
            sender: connection.sender.clone(),
            stage: Stage::New,
            workspace: Workspace::new(Options { record: Record::Nothing, ..options }),
            previews: Arc::default(),
            checker: Workers::start(scope, 1)?,
            answerers: Workers::start(scope, REQUEST_THREADS)?,
            events,
            check: None,
            pending: FxHashMap::default(),
        };
        loop {
            if connection.receiver.is_empty() {
                server.start_check();
            }
            select_biased! {
                recv(connection.receiver) -> message => {
                    if !message.is_ok_and(|message| server.take(message).is_continue()) {
                        return server.finish();
                    }
                }
                recv(results) -> event => event.into_iter().for_each(|event| server.hear(event)),
            }
        }
    })
}

struct Server {
    sender: Sender<Message>,
    stage: Stage,
    workspace: Workspace,
    previews: Arc<Previews>,
    checker: Workers,
    answerers: Workers,
    events: Sender<Event>,
    /// Stops the check that is running.
    check: Option<Canceller>,
    /// The requests that have no response yet.
    pending: FxHashMap<RequestId, Canceller>,
}

#[derive(Clone, Copy)]
enum Stage {
    New,
    Running(Client),
    ShutDown,
}

/// What a worker has finished.
enum Event {
    /// There are no diagnostics if the check was cancelled.
    Checked(Arc<Document>, Option<Vec<Diagnostic>>),
    Answered(RequestId, Answer<Reply>),
}

/// The result of a request, and a message that follows it.
struct Reply {
    result: Value,
    sequel: Option<Message>,
}

impl Server {
    fn take(&mut self, message: Message) -> ControlFlow<()> {
        match message {
            Message::Request(request) => self.request(request),
            Message::Notification(notification) if notification.method == "exit" => {
                return ControlFlow::Break(());
            }
            Message::Notification(notification) => self.notification(notification),
            Message::Response(response) => {
                optimized::unless_shown(&response).into_iter().for_each(|it| self.send(it));
            }
        }
        ControlFlow::Continue(())
    }

    fn hear(&mut self, event: Event) {
        match event {
            Event::Checked(document, diagnostics) => self.end_check(&document, diagnostics),
            Event::Answered(id, answer) => {
                if self.pending.remove(&id).is_some() {
                    self.respond(id, answer);
                }
            }
        }
    }

    fn finish(self) -> Result<(), Error> {
        self.pending.values().chain(&self.check).for_each(Canceller::cancel);
        match self.stage {
            Stage::ShutDown => Ok(()),
            Stage::New | Stage::Running(_) => Err(Error::NoShutdown),
        }
    }

    fn respond(&self, id: RequestId, answer: Answer<Reply>) {
        match answer {
            Ok(Reply { result, sequel }) => {
                self.send(Response { id, response_result: Ok(result) });
                sequel.into_iter().for_each(|message| self.send(message));
            }
            Err(failure) => self.send(Response { id, response_result: Err(failure.into()) }),
        }
    }

    fn notify<N: Notification>(&self, parameters: N::Params) {
        self.send(lsp_server::Notification::new(N::METHOD.to_owned(), parameters));
    }

    fn send(&self, message: impl Into<Message>) {
        // A client that has left also stops sending, which ends the loop.
        _ = self.sender.send(message.into());
    }
}

impl From<Value> for Reply {
    fn from(result: Value) -> Self {
        Self { result, sequel: None }
    }
}
