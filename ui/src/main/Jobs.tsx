// What commands have left running.

import * as backend from "../backend";
import { Button } from "../parts/Button";
import { Await, Empty } from "../parts/States";
import { recordsVersion } from "../state/environment";
import { attempt } from "../state/faults";
import { useLoad } from "../state/load";
import { Code } from "../text/Code";

export function Jobs() {
  const jobs = useLoad(backend.jobs, [recordsVersion.value]);
  return (
    <div class="view">
      <header class="top">
        <h1>Background jobs</h1>
      </header>
      <div class="rows">
        <Await data={jobs}>
          {(all) =>
            all.length === 0 ? (
              <Empty icon="pulse" title="Nothing is running in the background">
                When a command leaves a process behind, such as a server started with &, you can stop it here.
              </Empty>
            ) : (
              <ul class="jobs">
                {all.map(({ run, command, pids }) => (
                  <li key={run} class="row row-head">
                    <span class="what">
                      <Code command={command} />
                      <span class="meta">
                        {pids.length === 1 ? "Process" : "Processes"} {pids.join(", ")}
                      </span>
                    </span>
                    <Button
                      label="Stop"
                      icon="stop"
                      look="outlined"
                      run={() => attempt(backend.stopJob(run))}
                    />
                  </li>
                ))}
              </ul>
            )
          }
        </Await>
      </div>
    </div>
  );
}
