use std::fs;
use std::path::PathBuf;
use std::sync::atomic::Ordering;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use polya_base::Budget;
use polya_llm::{Embedder, Error, Hub, HubFile, Secret};
use tempfile::TempDir;

use crate::server::{Act, Server, ok, respond};
use crate::{KEY, assert_fails, cancellable};

const TEXT: &str = "hello hub\n";
const HALF: &str = "HTTP/1.1 200 OK\r\ncontent-length: 10\r\n\r\nhello";
/// The hashes are from `sha256sum` and `git hash-object`.
const LARGE: HubFile = HubFile {
    repository: "org/name",
    commit: "c0ffee",
    name: "file.bin",
    size: 10,
    hash: "115d6c773e98b2115031cb9d0350d238da014c5f40c6d7dcb2f4f00afd524a20",
};
const SMALL: HubFile = HubFile { hash: "bc98243ce9b9c35cae6011dec7c54e66c850c702", ..LARGE };

fn set_up(script: impl IntoIterator<Item = Act>) -> (Hub, Server, TempDir) {
    let (server, folder) = (Server::start(script), tempfile::tempdir().unwrap());
    let hub = Hub {
        cache: folder.path().to_owned(),
        endpoint: server.url.clone(),
        offline: false,
        token: None,
        timeout: Duration::from_secs(60),
    };
    (hub, server, folder)
}

fn fetch(hub: &Hub) -> Result<String, Error> {
    Ok(fs::read_to_string(hub.fetch(&LARGE, &Budget::default())?).unwrap())
}

fn blob(hub: &Hub, file: &HubFile) -> PathBuf {
    hub.cache.join("models--org--name/blobs").join(file.hash)
}

#[test]
fn a_download_is_cached_in_the_shared_layout_and_reports_progress() {
    for file in [LARGE, SMALL] {
        let (hub, server, _folder) = set_up([ok(TEXT)]);
        let (sender, reports) = mpsc::channel();
        let budget =
            Budget::default().with_progress(move |it| sender.send((it.done, it.total)).unwrap());
        let path = hub.fetch(&file, &budget).unwrap();
        assert_eq!(path, hub.cache.join("models--org--name/snapshots/c0ffee/file.bin"));
        assert_eq!(fs::read_to_string(&path).unwrap(), TEXT);
        #[cfg(unix)]
        assert_eq!(path.canonicalize().unwrap(), blob(&hub, &file).canonicalize().unwrap());
        assert_eq!(server.seen()[0].line, "GET /org/name/resolve/c0ffee/file.bin");
        assert_eq!(Vec::from_iter(reports.try_iter()), [(0, Some(10)), (10, Some(10))]);

        assert_eq!(hub.fetch(&file, &budget).unwrap(), path);
        assert!(server.seen().is_empty());
    }
}

#[test]
fn offline_uses_only_the_cache() {
    let (hub, server, _folder) = set_up([]);
    let hub = Hub { offline: true, ..hub };
    assert_fails!(Embedder::load_from(&hub, &Budget::default()), Embedding, "HF_HUB_OFFLINE");
    fs::create_dir_all(blob(&hub, &LARGE).parent().unwrap()).unwrap();
    fs::write(blob(&hub, &LARGE), TEXT).unwrap();
    assert_eq!(fetch(&hub).unwrap(), TEXT);
    assert!(server.seen().is_empty());
}

#[test]
fn a_broken_download_is_resumed_or_begun_again() {
    let rest = |text| respond(206, &[], text);
    for then in [vec![rest(" hub\n")], vec![ok(TEXT)], vec![rest(" bad\n"), ok(TEXT)]] {
        let (hub, server, _folder) = set_up([Act::Send(HALF.into())].into_iter().chain(then));
        assert_fails!(fetch(&hub), Embedding, "cannot download file.bin");
        assert_eq!(fetch(&hub).unwrap(), TEXT);
        assert_eq!(server.seen()[1].headers["range"], "bytes=5-");
    }
}

#[test]
fn wrong_contents_never_enter_the_cache() {
    let (hub, _server, _folder) = set_up([ok("<html>Sign in</html>"), ok("short")]);
    assert_fails!(fetch(&hub), Embedding, "checksum");
    assert_fails!(fetch(&hub), Embedding, "ended early");
    assert!(!blob(&hub, &LARGE).exists());
}

#[test]
fn the_token_does_not_follow_a_redirect() {
    let store = Server::start([ok(TEXT)]);
    let (hub, server, _folder) =
        set_up([respond(302, &[&format!("location: {}/x", store.url)], "")]);
    assert_eq!(fetch(&Hub { token: Some(Secret::new(KEY)), ..hub }).unwrap(), TEXT);
    assert_eq!(server.seen()[0].headers["authorization"], format!("Bearer {KEY}"));
    assert!(!store.seen()[0].headers.contains_key("authorization"));
}

#[test]
fn an_expired_token_and_a_mirror_without_history_do_no_harm() {
    let (hub, server, _folder) = set_up([respond(401, &[], ""), respond(404, &[], ""), ok(TEXT)]);
    assert_eq!(fetch(&Hub { token: Some(Secret::new(KEY)), ..hub }).unwrap(), TEXT);
    let last = &server.seen()[2];
    assert_eq!(last.line, "GET /org/name/resolve/main/file.bin");
    assert!(!last.headers.contains_key("authorization"));
}

#[test]
fn a_stalled_download_can_be_cancelled_and_times_out() {
    let (budget, flag) = cancellable();
    let stalls = [flag, Arc::default()].map(|flag| Act::Stall(HALF.into(), flag));
    let (hub, _server, _folder) = set_up(stalls);
    assert_fails!(hub.fetch(&LARGE, &budget), Limit, "interrupted");
    assert_fails!(fetch(&Hub { timeout: Duration::from_millis(100), ..hub }), Embedding, "timeout");
}

#[test]
fn another_clients_lock_is_waited_for() {
    let (hub, server, _folder) = set_up([ok(TEXT)]);
    let locks = hub.cache.join(".locks/models--org--name");
    fs::create_dir_all(&locks).unwrap();
    let file = fs::File::create(locks.join(format!("{}.lock", LARGE.hash))).unwrap();
    let mut lock = fd_lock::RwLock::new(file);
    let held = lock.write().unwrap();
    let (budget, flag) = cancellable();
    let budget = budget.with_progress(move |_| flag.store(true, Ordering::Relaxed));
    assert_fails!(hub.fetch(&LARGE, &budget), Limit, "interrupted");
    assert!(server.seen().is_empty());
    drop(held);
    assert_eq!(fetch(&hub).unwrap(), TEXT);
}
