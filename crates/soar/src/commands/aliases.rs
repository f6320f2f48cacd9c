//! Short and old names for commands.

use rustc_hash::FxHashMap;

use super::arguments::Arguments;

const BUILT_IN: &str = "a=alias;un=alias -r;unalias=alias -r;chdir=cd;topd=pwd;\
    r=run;d=run -d;e=run -e;s=run 1;step=run -d;init=soar init;is=soar init;init-soar=soar init;\
    stop=soar stop;ss=soar stop;stop-soar=soar stop;interrupt=soar stop;\
    p=print;pc=print --chunks;ps=print --stack;wmes=print --depth 0 --internal;\
    varprint=print --varprint --depth 100;gds_print=print --gds;verbose=trace -A;\
    ?=help;man=help;quit=exit;dir=ls;time=debug time;port=debug port;allocate=debug allocate;\
    matches=production matches;memories=production memory-usage;production-find=production find;\
    watch-wmes=wm watch;predict=decide predict;select=decide select;capture-input=save percepts;\
    ctf=output command-to-file;command-to-file=output command-to-file;clog=output log;\
    cs=chunk stats;c=explain chunk;ef=explain formation;ei=explain identity;es=explain stats;\
    i=explain instantiation;wt=explain wm-trace;et=explain explanation-trace;soarnews=soar;\
    st=stats;w=trace;watch=trace;\
    source=load file;rete-net=load rete-network;rn=load rete-network;load-library=load library;\
    replay-input=load percepts;srand=decide srand;inds=decide indifferent-selection;\
    indifferent-selection=decide indifferent-selection;\
    numeric-indifferent-mode=decide numeric-indifferent-mode;\
    ex=production excise;excise=production excise;fc=production firing-counts;\
    firing-counts=production firing-counts;pbreak=production break;pw=production watch;\
    pwatch=production watch;multi-attributes=production optimize-attribute;\
    aw=wm add;add-wme=wm add;rw=wm remove;remove-wme=wm remove;wma=wm activation;\
    gp-max=soar max-gp;max-dc-time=soar max-dc-time;max-elaborations=soar max-elaborations;\
    max-goal-depth=soar max-goal-depth;max-memory-usage=soar max-memory-usage;\
    max-nil-output-cycles=soar max-nil-output-cycles;set-stop-phase=soar stop-phase;\
    timers=soar timers;version=soar version;waitsnc=soar wait-snc;tcl=soar tcl;cli=soar tcl;\
    chunk-name-format=chunk naming-style;max-chunks=chunk max-chunks;\
    default-wme-depth=output print-depth;set-default-depth=output print-depth;\
    echo-commands=output echo-commands;warnings=output warnings";

pub fn built_in() -> impl Iterator<Item = (&'static str, &'static str)> {
    BUILT_IN.split(';').filter_map(|alias| alias.split_once('='))
}

/// The agent's own aliases may stand for built-in ones, but not for one another.
pub fn expand(arguments: &mut Arguments, own: &FxHashMap<String, Vec<String>>) {
    if let Some(words) = arguments.peek().and_then(|name| own.get(name)) {
        arguments.replace_next(words.iter().map(String::as_str));
    }
    let Some(name) = arguments.peek().filter(|&name| name != "sp") else { return };
    if let Some((_, words)) = built_in().find(|(alias, _)| *alias == name) {
        arguments.replace_next(words.split(' '));
    }
}
