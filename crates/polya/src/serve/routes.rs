//! The page's routes. A job is polled, not streamed, as a browser opens only six connections.

use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, Request, State};
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use serde::de::DeserializeOwned;
use serde_json::json;

use super::guard::{HEADERS, Refusal};
use super::work::{Call, Quick};
use super::{Server, assets};

const REQUEST_BYTES: usize = 4 << 20;

type Shared = State<Arc<Server>>;
type Reply = Result<Response, Refusal>;

pub fn router(server: Arc<Server>) -> Router {
    Router::new()
        .route("/call", post(call))
        .route("/jobs", get(list).post(start))
        .route("/jobs/{id}", get(result).delete(cancel))
        .route("/jobs/{id}/answer", post(answer))
        .route_layer(middleware::from_fn_with_state(server.clone(), check_token))
        // The page itself holds nothing of the user's, and must load before it can read its token.
        .route("/", get(|| async { asset("index.html") }))
        .route("/page/{*name}", get(|Path(name): Path<String>| async move { asset(&name) }))
        .layer(DefaultBodyLimit::max(REQUEST_BYTES))
        .layer(middleware::from_fn_with_state(server.clone(), check_place))
        .with_state(server)
}

async fn check_place(State(server): Shared, request: Request, next: Next) -> Response {
    let mut response = match server.guard.check_place(request.headers()) {
        Ok(()) => next.run(request).await,
        Err(refusal) => refusal.into_response(),
    };
    for (name, value) in HEADERS {
        response.headers_mut().insert(name, HeaderValue::from_static(value));
    }
    response
}

async fn check_token(State(server): Shared, request: Request, next: Next) -> Reply {
    server.guard.check_token(request.headers())?;
    Ok(next.run(request).await)
}

fn asset(name: &str) -> Reply {
    let (kind, text) = assets::find(name).ok_or((StatusCode::NOT_FOUND, "Not found.".into()))?;
    Ok(([(header::CONTENT_TYPE, kind)], text).into_response())
}

fn parse<T: DeserializeOwned>(body: &[u8]) -> Result<T, Refusal> {
    serde_json::from_slice(body)
        .map_err(|error| (StatusCode::BAD_REQUEST, format!("Cannot read the request: {error}.")))
}

fn reply(json: impl ToString) -> Reply {
    Ok(([(header::CONTENT_TYPE, "application/json")], json.to_string()).into_response())
}

async fn call(State(server): Shared, body: Bytes) -> Reply {
    let (call, own): (Quick, _) = (parse(&body)?, server.clone());
    reply(server.jobs.at_once(&server.options, move |options| call.run(&own, options)).await?)
}

async fn start(State(server): Shared, body: Bytes) -> Reply {
    let (call, own): (Call, _) = (parse(&body)?, server.clone());
    let label = call.label.chars().take(200).collect();
    let id = server.jobs.start(label, &server.options, move |options| call.run(&own, options))?;
    reply(json!({"id": id}))
}

async fn list(State(server): Shared) -> Reply {
    reply(server.jobs.list())
}

async fn result(State(server): Shared, Path(id): Path<String>) -> Reply {
    reply(server.jobs.find(&id)?.result()?)
}

async fn cancel(State(server): Shared, Path(id): Path<String>) -> Reply {
    server.jobs.find(&id)?.cancel();
    reply("null")
}

async fn answer(State(server): Shared, Path(id): Path<String>, body: Bytes) -> Reply {
    server.jobs.find(&id)?.answer(parse(&body)?);
    reply("null")
}
