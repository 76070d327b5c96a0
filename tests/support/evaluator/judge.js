// Reads policies and requests as JSON, and prints a verdict for each request.
import { json } from "node:stream/consumers";
import { runSimulation, runUnsafeSimulation } from "@cloud-copilot/iam-simulate";

const { requests, validate, ...policies } = await json(process.stdin);
const verdicts = [];
for (const request of requests) {
  const simulation = { ...policies, resourceControlPolicies: [], request };
  if (validate) {
    const result = await runSimulation(simulation, {});
    verdicts.push(result.overallResult ?? JSON.stringify(result.errors));
  } else {
    verdicts.push(runUnsafeSimulation(simulation, {}));
  }
}
console.log(JSON.stringify(verdicts));
