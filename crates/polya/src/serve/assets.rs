//! The page's files, which are inside the binary. They are served as they are written.

macro_rules! files {
    ($($name:literal)*) => { &[$(($name, include_str!(concat!("page/", $name)))),*] };
}

const FILES: &[(&str, &str)] = files! {
    "agent.js" "assess.js" "base.css" "bench.js" "dom.js" "drawing.css" "editor.js" "examples.js"
     "examples/greenhouse.space" "examples/hanoi.txt" "examples/jugs.txt"
    "examples/patching.space" "examples/river.txt" "examples/sorter.space"
    "examples/van-domain.pddl" "examples/van-problem.pddl" "graph.js" "home.js" "icon.svg"
    "index.html" "layout.css" "main.js" "parts.js" "plan.js" "play.js" "reading.js" "scene.js"
    "server.js" "source.js" "store.js" "syntax.js" "talk.js"
};

/// A file's media type and text.
pub fn find(name: &str) -> Option<(&'static str, &'static str)> {
    let world = name.strip_prefix("worlds/").and_then(|name| name.strip_suffix(".space"));
    let world = polya_dialogue::WORLDS.iter().find(|own| Some(own.0) == world);
    let (_, text) = FILES.iter().find(|file| file.0 == name).or(world)?;
    let kind = match name.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css; charset=utf-8",
        Some("js") => "text/javascript; charset=utf-8",
        Some("svg") => "image/svg+xml",
        _ => "text/plain; charset=utf-8",
    };
    Some((kind, text))
}
