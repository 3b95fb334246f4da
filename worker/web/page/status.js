// Posts are strangers' text. Everything reaches the page as text nodes, never as markup.
"use strict";

const HISTORY_POINTS = 60;
let knownRules = [];
let longestTry = Infinity;
let lastCurrent = null; // when the worker and Kafka both last answered

const byId = (id) => document.getElementById(id);
const fill = (id, ...children) => byId(id).replaceChildren(...children);
const number = (value) => Math.round(value).toLocaleString("en-US");
const sum = (values) => values.reduce((total, value) => total + value, 0);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

class Refusal extends Error {}

async function ask(path, options) {
  // Only the counters wait for Kafka. A frozen worker takes the call and never answers.
  const signal = AbortSignal.timeout(path === "counters.json" ? 30000 : 5000);
  const reply = await fetch(path, { signal, ...options });
  if (!reply.ok) throw new Refusal(await reply.text());
  return reply.json();
}

const removed = (edit) => element("del", {}, edit.original);
const inserted = (edit) => element("ins", { title: edit.rule }, edit.replacement);

function withEdits(post, show) {
  const characters = Array.from(post.text); // offsets count code points, and JavaScript's do not
  const pieces = [];
  let done = 0;
  for (const edit of post.edits) {
    pieces.push(characters.slice(done, edit.start).join(""), ...show(edit));
    done = edit.end;
  }
  return [...pieces, characters.slice(done).join("")];
}

function showState(text, kind) {
  Object.assign(byId("state"), { textContent: text, className: kind });
}

const MIXED_CONFIGS =
  "Another worker of this group has a different model or options, so equal posts can get different outputs. " +
  "Give all of them the same settings and lists.";

// `silence` says who is not answering, if anyone.
function showAge(silence, warning) {
  if (!silence) lastCurrent = new Date();
  const age = lastCurrent ? `are from about ${lastCurrent.toLocaleTimeString()}` : "may be old";
  const notice = silence ? `${silence}, so the faded figures ${age}.` : warning ?? "";
  document.querySelector("main").classList.toggle("stale", Boolean(silence));
  if (byId("notice").textContent !== notice) fill("notice", notice); // or a screen reader would repeat it
}

function showStatus(status) {
  knownRules = status.rules;
  longestTry = status.longest_try;
  document.title = `tweetnorm: ${status.group}`;
  fill("identity", `${status.input} → ${status.output} · group ${status.group} · model ${status.model}`);
  const mixed = status.other_configs.length ? MIXED_CONFIGS : null;
  const trouble = status.problem ?? (status.warning && "records are going to dead letters") ?? (mixed && "workers differ");
  showState(trouble ?? "healthy", !status.healthy ? "bad" : trouble ? "" : "good");
  showAge(status.kafka_answers ? null : "Kafka does not answer", status.warning ?? mixed);
  const rate = status.posts_per_second;
  fill("rate", rate > 0 && rate < 10 ? rate.toFixed(1) : number(rate));
  fill("lag", number(sum(status.partitions.map((held) => held.lag))));
  showHistory(status.history);
  showPartitions(status);
  showStream(status.posts);
  if (tryAgain) tryTweet();
}

function showHistory(rates) {
  const top = Math.max(1, ...rates);
  const x = (at) => 100 - (100 * (rates.length - 1 - at)) / (HISTORY_POINTS - 1);
  const points = rates.map((rate, at) => `${x(at)},${30 - (28 * rate) / top}`).join(" ");
  byId("history").setAttribute("points", points);
  byId("history-area").setAttribute("points", `${x(0)},30 ${points} 100,30`);
}

function showPartitions({ partitions, processes, problem }) {
  const several = processes > 1;
  const none = problem ? "none yet" : "none: standing by";
  fill("held", partitions.length ? `${partitions.length}${several ? `, in ${processes} processes` : ""}` : none);
  fill("partitions", ...partitions.map((held) => element("li", {},
    element("b", {}, `Partition ${held.partition}`),
    `lag ${number(held.lag)}`,
    element("small", {}, `offset ${number(held.offset)}`),
    element("small", {}, several ? `process ${held.process}` : ""),
  )));
}

function showStream(posts) {
  const both = (edit) => [removed(edit), inserted(edit)];
  fill("stream", ...(posts ?? []).map((post) => element("li", { dir: "auto" }, ...withEdits(post, both))));
  const hidden = "Hidden. A worker started with --show-posts shows them.";
  fill("stream-note", posts === null ? hidden : posts.length ? "" : "None yet.");
}

function showCounters(counters) {
  fill("counters-problem", counters.error ?? "");
  document.querySelector("main").classList.toggle("uncounted", Boolean(counters.error));
  if (counters.error) return;
  const listed = (counts) => Object.entries(counts).sort((a, b) => b[1] - a[1])
    .map(([name, count]) => `${number(count)} ${name.replaceAll("_", " ")}`);
  fill("group-lag", `${number(counters.lag)} uncommitted in the whole group`);
  fill("posts", number(sum(Object.values(counters.posts))));
  fill("statuses", listed(counters.posts).join(", "));
  fill("dead", number(sum(Object.values(counters.dead))));
  fill("reasons", [...listed(counters.dead), `${number(counters.deletes)} delete notices`, `${number(counters.skipped)} records skipped`].join(", "));

  const count = (rule) => counters.rules[rule] ?? 0;
  const rules = [...new Set([...knownRules, ...Object.keys(counters.rules)])].sort((a, b) => count(b) - count(a));
  fill("rules", ...rules.map((rule) => {
    const bar = element("div", { className: "bar" });
    bar.style.width = `${(100 * count(rule)) / Math.max(1, count(rules[0]))}%`;
    return element("tr", {},
      element("th", { scope: "row" }, rule),
      element("td", {}, element("div", { className: "track" }, bar)),
      element("td", { className: "count" }, number(count(rule))),
    );
  }));
}

function showTried(result) {
  fill("tried", ...withEdits(result, (edit) => [inserted(edit)]));
  const items = result.edits.map((edit) => element("li", {},
    removed(edit), inserted(edit), element("small", {}, ` ${edit.rule}, confidence ${edit.confidence.toFixed(2)}`),
  ));
  fill("edits", ...items);
  const why = result.foreign ? "Left alone: this does not look like English." : "No edits.";
  fill("try-note", items.length || !result.text ? "" : why);
}

// One request at a time. What is typed meanwhile is sent when it returns.
let trying = false;
let tryAgain = false;
async function tryTweet() {
  if (trying) return;
  trying = true;
  const text = byId("try").value;
  try {
    // The worker would hang up on a very long one before its answer could be read.
    if (Array.from(text).length > longestTry) {
      throw new Refusal(`That is too long: try at most ${number(longestTry)} characters.`);
    }
    const headers = { "Content-Type": "application/json" };
    showTried(await ask("try", { method: "POST", headers, body: JSON.stringify({ text }) }));
    fill("try-problem");
    tryAgain = false;
  } catch (error) {
    showTried({ text: "", edits: [] });
    tryAgain = !(error instanceof Refusal);
    fill("try-problem", tryAgain ? "The worker does not answer." : error.message);
  }
  trying = false;
  if (byId("try").value !== text) tryTweet();
}

async function keepAsking(path, seconds, show, failed) {
  if (!document.hidden) await ask(path).then(show, failed);
  setTimeout(keepAsking, seconds * 1000, path, seconds, show, failed);
}

function showSilence() {
  showState("the worker does not answer", "bad");
  showAge("The worker does not answer");
}

byId("try").addEventListener("input", tryTweet);
keepAsking("status.json", 1, showStatus, showSilence)
  .then(() => keepAsking("counters.json", 2.1, showCounters, () => {}));
