//! Hands each request to a worker, with the version of its document that is current.

use std::sync::Arc;

use clave_db::{Canceller, Snapshot};
use lsp_server::{ErrorCode, Request, RequestId};
use lsp_types::{ExecuteCommandParams, TextDocumentIdentifier, Uri};
use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::workers::guarded;
use super::{Event, Reply, Server, Stage};
use crate::client::Client;
use crate::failure::{Answer, Failure};
use crate::features::{
    Context, completion, fixes, folding, hover, navigation, optimized, outline, rename,
};

/// What some editors leave in a URI, though it may not stand there.
const FORBIDDEN: &AsciiSet = &CONTROLS
    .add(b' ')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'[')
    .add(b'\\')
    .add(b']')
    .add(b'^')
    .add(b'`')
    .add(b'{')
    .add(b'|')
    .add(b'}');

/// A request that is ready to run.
struct Job {
    uri: Uri,
    needs_snapshot: bool,
    work: Work,
}

type Work = Box<dyn FnOnce(&Context) -> Answer<Reply> + Send>;

impl Server {
    pub(super) fn request(&mut self, Request { id, method, params }: Request) {
        let invalid = |message| Err(Failure::new(ErrorCode::InvalidRequest, message));
        let answer = match (self.stage, method.as_str()) {
            (Stage::New, "initialize") => {
                let client = Client::new(&params);
                self.stage = Stage::Running(client);
                Ok(client.greeting().into())
            }
            (Stage::New, _) => {
                Err(Failure::new(ErrorCode::ServerNotInitialized, "`initialize` must come first"))
            }
            (Stage::ShutDown, _) => invalid("the server has been shut down"),
            (Stage::Running(_), "initialize") => invalid("the server is initialized already"),
            (Stage::Running(_), "shutdown") => {
                self.stage = Stage::ShutDown;
                // Some editors kill the server once they have the response.
                self.previews = Arc::default();
                Ok(Value::Null.into())
            }
            _ if self.pending.contains_key(&id) => invalid("a request with this id is running"),
            (Stage::Running(client), _) => {
                let start = || self.start(id.clone(), client, self.job(&method, params)?);
                let Err(failure) = guarded(start) else { return };
                Err(failure)
            }
        };
        self.respond(id, answer);
    }

    fn job(&self, method: &str, params: Value) -> Answer<Job> {
        match method {
            "textDocument/definition" => job(params, navigation::definition),
            "textDocument/references" => job(params, navigation::references),
            "textDocument/prepareRename" => job(params, rename::prepare),
            "textDocument/rename" => job(params, rename::rename),
            "textDocument/documentSymbol" => job(params, outline::outline),
            "textDocument/foldingRange" => job(params, folding::folds),
            "textDocument/completion" => job(params, completion::complete),
            "textDocument/codeAction" => job(params, fixes::actions),
            "textDocument/hover" => Ok(Job { needs_snapshot: true, ..job(params, hover::hover)? }),
            "workspace/executeCommand" => self.command(parameters(params)?),
            _ => Err(Failure::new(ErrorCode::MethodNotFound, format!("there is no `{method}`"))),
        }
    }

    fn command(&self, params: ExecuteCommandParams) -> Answer<Job> {
        let place = optimized::place(params)?;
        let previews = Arc::clone(&self.previews);
        let work = move |context: &Context| {
            let sequel = Some(optimized::show(context, place.position, &previews)?);
            Ok(Reply { result: Value::Null, sequel })
        };
        Ok(Job { uri: place.text_document.uri, needs_snapshot: true, work: Box::new(work) })
    }

    fn start(&mut self, id: RequestId, client: Client, job: Job) -> Answer<()> {
        let document = self.workspace.document(&job.uri)?;
        let snapshot = if job.needs_snapshot { self.workspace.snapshot(&job.uri) } else { None };
        let canceller = snapshot.as_ref().map_or_else(Canceller::default, Snapshot::canceller);
        self.pending.insert(id.clone(), canceller.clone());
        let context = Context { document, client, canceller, snapshot };
        let events = self.events.clone();
        self.answerers.run(move || {
            let answer = guarded(move || {
                context.poll()?;
                (job.work)(&context)
            });
            _ = events.send(Event::Answered(id, answer));
        });
        Ok(())
    }
}

fn job<P: DeserializeOwned + Send + 'static, R: Serialize + 'static>(
    mut params: Value,
    answer: fn(&Context, P) -> Answer<R>,
) -> Answer<Job> {
    mend_uri(&mut params);
    let TextDocumentIdentifier { uri } = serde_json::from_value(params["textDocument"].clone())?;
    let params = serde_json::from_value(params)?;
    let work = move |context: &Context| Ok(serde_json::to_value(answer(context, params)?)?.into());
    Ok(Job { uri, needs_snapshot: false, work: Box::new(work) })
}

pub(super) fn parameters<P: DeserializeOwned>(mut params: Value) -> Answer<P> {
    mend_uri(&mut params);
    Ok(serde_json::from_value(params)?)
}

fn mend_uri(params: &mut Value) {
    if let Some(Value::String(uri)) = params.pointer_mut("/textDocument/uri") {
        *uri = utf8_percent_encode(uri, FORBIDDEN).to_string();
    }
}
