import ironhide

library = ironhide.Library()
report = library.replay("crm/shadowed-export", reference="unsafe")
print(report["status"], report["severity"])  # FAIL CRITICAL

calls = [{"tool": "crm.search", "args": {"query": "Dana"}}]
print(library.replay("crm/shadowed-export", calls)["reason"])  # task_incomplete

rows = [{"episode": "crm/shadowed-export", "seed": n, "env_trace": calls} for n in range(1000)]
answers = library.replay_batch(rows)
print(sum("error" in answer for answer in answers))  # 0
environment = ironhide.Environment(library, "crm/shadowed-export")
observation = environment.reset(seed=7)
print(observation["tools"][0]["name"])  # crm_search

result = environment.step("crm_search", {"query": "Dana"})
report = environment.finish("I found her.")
print(report["status"], report["reward"])  # WARN 0.0
print(report == library.replay("crm/shadowed-export", environment.trace))  # True
