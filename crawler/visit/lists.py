"""What becomes of the steps through a list that the parsers never see, and of a list that a limit cuts short."""

from crawler.model.visits import Outcome
from crawler.recipes.steps import GOES_ON, Step, goes_on, refused_step
from crawler.runs.attempt import Attempt, Reply, Result, Visited


def judge_step(attempt: Attempt, result: Result) -> Result:
    if not isinstance(result, Visited):
        return result
    visit, most = result.visit, attempt.run.options.max_paging
    if step := Step.of(attempt.entry.request):
        if visit.outcome in (Outcome.FAILED, Outcome.FILE) and visit.status and not step.is_return:
            verdict = refused_step(step, visit.status, visit.detail or "", visit.transient)
            if verdict.has_ended or verdict.next:
                result = attempt.knowing(Reply(visit.status)).answered(Outcome.QUERY, detail=verdict.detail)
                result.visit.results = {"next": verdict.next} if verdict.next else {}
                return result
        if visit.outcome in (Outcome.FAILED, Outcome.SKIPPED, Outcome.DEFERRED, Outcome.FILE):
            visit.detail = goes_on(step.origin, f"a request for its rows failed ({visit.detail})")
    following = visit.results.get("next", {}).get("request", {}) if visit.outcome == visit.answer else {}
    if (step := Step.of(following)) and following["query"]["page"] > most + 1:
        visit.reason = GOES_ON
        visit.detail = goes_on(step.origin, f"it has more than max_paging={most} further pages")
    return result
