// Reads policies and requests as JSON, and prints a verdict for each request.
import { json } from "node:stream/consumers";
import { runSimulation, runUnsafeSimulation } from "@cloud-copilot/iam-simulate";

const { requests, validate, ...policies } = await json(process.stdin);
const verdicts = [];
for (const request of requests) {
  const simulation = { ...policies, resourceControlPolicies: [], request };
  if (request.resource.resource.startsWith("arn:aws:kms:")) {
    // A key lets nobody in without its own policy. This is the default one.
    const Principal = { AWS: `arn:aws:iam::${request.resource.accountId}:root` };
    const Statement = [{ Effect: "Allow", Principal, Action: "kms:*", Resource: "*" }];
    simulation.resourcePolicy = { Version: "2012-10-17", Statement };
  }
  if (validate || simulation.resourcePolicy) {
    const result = await runSimulation(simulation, {});
    verdicts.push(result.overallResult ?? JSON.stringify(result.errors));
  } else {
    verdicts.push(runUnsafeSimulation(simulation, {}));
  }
}
console.log(JSON.stringify(verdicts));
