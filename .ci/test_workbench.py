"""The workbench in Chromium. `POLYA` names the program; with `SHOTS`, each view is saved in that folder."""

import json
import os
import shutil
import subprocess
import time
import urllib.request
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
# Small states without end, so that a search goes on until it is stopped.
ENDLESS = "problem up { state n: int = 0; operator go(by: [-2, 2]) { n += by }; goal n == 7 }"
MARKUP = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=30_000)


class Server:
    def __init__(self, folder, *flags):
        command = [Path(os.environ["POLYA"]).resolve(), "serve", folder, "--port", "0", "--json", *flags]
        isolated = {"HF_HUB_OFFLINE": "1", "POLYA_MODEL": "", "POLYA_CONFIG": "", "XDG_CACHE_HOME": str(folder)}
        self.process = subprocess.Popen(command, stdout=subprocess.PIPE, env=os.environ | isolated)
        self.url = json.loads(self.process.stdout.readline())["url"]

    def request(self, method, path, body=None):
        origin, token = self.url.split("/#token=")
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(origin + path, data, {"Authorization": f"Bearer {token}"}, method=method)
        return json.load(urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request))

    def cpu_ticks(self):
        return sum(map(int, Path(f"/proc/{self.process.pid}/stat").read_text().split()[13:15]))


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)


@pytest.fixture
def visit(browser, tmp_path):
    opened, faults = [], []

    def start(*flags):
        server = Server(tmp_path, "--time-limit", "600", "--jobs", "2", *flags)
        page = browser.new_page(viewport={"width": 1280, "height": 800})
        opened.append((server, page))
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(server.url)
        return server, page

    yield start
    for server, page in opened:
        page.close()
        server.process.kill()
        server.process.wait()
    assert faults == []


def shoot(page, name):
    if "SHOTS" in os.environ:
        page.screenshot(path=Path(os.environ["SHOTS"], f"{name}.png"))


def enter(page, text):
    page.get_by_label("A problem").fill(text)
    page.keyboard.press("Control+Enter")


def press(page, name):
    page.get_by_role("button", name=name).click()


def view(page, name):
    page.get_by_role("tab", name=name).click()


def test_english_to_a_stepped_plan_that_survives_a_reload(visit):
    _, page = visit()
    shoot(page, "home")
    press(page, "Two jugs")
    expect(page.get_by_text("Solved in 8 steps")).to_be_visible()
    expect(page.locator(".links")).to_contain_text("target = 6 litre")
    for _ in range(2):
        press(page, "Next")
    expect(page.locator(".stage")).to_contain_text("5 litre")
    shoot(page, "plan")
    page.reload()
    expect(page.get_by_text("Step 2 of 8")).to_be_visible()
    view(page, "Graph")
    expect(page.locator(".panel svg circle").first).to_be_visible()
    shoot(page, "graph")


def test_the_analysis_is_shown_node_by_node(visit, tmp_path):
    space = "```\nproblem p { state n: 0..3 = 0; operator up() { require n < 3; n += 1 }; goal n == 3 }\n```"
    replies = {"reuse": "NEW", "knowns": "A counter.\nAMBIGUOUS: none", "states": "A number.", "operators": space}
    lines = [{"polya_transcript": 1}, *({"node": node, "reply": reply} for node, reply in replies.items())]
    (tmp_path / "model.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    _, page = visit("--model", f"replay:{tmp_path}/model.jsonl")
    enter(page, "Count from zero in ones. Stop at 3.")
    expect(page.locator(".nodes")).to_contain_text("Writing the space")


def test_an_error_is_mended_in_the_editor(visit):
    _, page = visit()
    press(page, "New space")
    editor = page.get_by_role("textbox", name="problem.space")
    good = editor.input_value()
    editor.fill(good.replace("goal n", "goal m"))
    expect(page.locator(".line.error u")).to_have_text("m")
    shoot(page, "editor")
    page.locator(".status button").click()
    page.keyboard.type("n")
    expect(page.get_by_text("No errors in syntax")).to_be_visible()
    page.keyboard.press("Control+Enter")
    expect(page.get_by_text("Solved in 4 steps")).to_be_visible()


def test_playing_says_why_a_move_is_illegal(visit):
    _, page = visit()
    press(page, "River crossing")
    expect(page.get_by_text("Solved in 7 steps")).to_be_visible()
    view(page, "Play")
    page.locator(".illegal button").first.click()
    expect(page.get_by_text("Not allowed")).to_be_visible()
    shoot(page, "play")


def test_a_long_queue_leaves_the_page_alive_and_cancelling_frees_the_cores(visit):
    server, page = visit("--memory-limit", "4G")
    enter(page, ENDLESS)
    expect(page.locator(".running")).to_contain_text("states")
    job = {"do": "solve", "source": {"language": "space", "file": {"name": "a.space", "text": ENDLESS}}}
    others = [server.request("POST", "/jobs", job)["id"] for _ in range(19)]
    expect(page.get_by_role("button", name="20 jobs")).to_be_visible()
    view(page, "Play")
    expect(page.get_by_text("Still to meet")).to_be_visible()
    view(page, "Plan")
    for other in reversed(others):
        server.request("DELETE", f"/jobs/{other}")
    page.locator(".running").get_by_role("button", name="Cancel").click()
    time.sleep(1)
    before = server.cpu_ticks()
    time.sleep(0.5)
    assert server.cpu_ticks() - before < 10
    expect(page.get_by_text("interrupted")).to_be_visible()


def test_the_agent_view(visit):
    _, page = visit()
    press(page, "Greenhouse robot")
    expect(page.locator(".lane .intended").first).to_be_visible()
    for _ in range(5):
        press(page, "Next")
    expect(page.get_by_text("Intentions")).to_be_visible()
    shoot(page, "agent")
    page.get_by_role("link", name="all problems").click()
    press(page, "Parcel sorter")
    expect(page.get_by_text("not perceptive").first).to_be_visible()
    press(page, "Switch between light and dark")
    shoot(page, "assess")


def test_the_conversation(visit):
    _, page = visit()
    press(page, "Blocks on a table")
    for line, reply in [("Pick up the pyramid.", "Which do you mean"), ("the red one", "OK."), (MARKUP, "don't know")]:
        page.get_by_label("Say something").fill(line)
        page.keyboard.press("Enter")
        expect(page.locator(".reply").last).to_contain_text(reply)
    expect(page.locator(".picture")).to_contain_text("in the hand")
    expect(page.locator(".said").last).to_have_text(MARKUP)
    shoot(page, "talk")


def test_pddl(visit):
    _, page = visit()
    press(page, "Parcel van")
    expect(page.get_by_text("Proved cheapest")).to_be_visible()
    shoot(page, "pddl")


def test_markup_in_a_problem_stays_text(visit):
    _, page = visit()
    enter(page, f'problem p {{ state at: [a, "{MARKUP}"] = a\noperator go() "{MARKUP}" {{ at = "{MARKUP}" }}\ngoal at != a }}')
    expect(page.locator(".steps")).to_contain_text(MARKUP)
    for name in ["Play", "Graph"]:
        view(page, name)
        expect(page.get_by_role("tabpanel")).to_contain_text(MARKUP)
    assert page.locator("main img").count() == 0
