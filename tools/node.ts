// Turns an operator's options into a running node.
import type { Logger } from "pino";
import type { Hex } from "viem";
import { isLocal } from "../protocol/deployment.ts";
import type { Service } from "../services/http.ts";
import { startNode } from "../services/node/node.ts";
import { buildKernel } from "./build/kernel.ts";
import { readDeployment } from "./deploy/deployment-file.ts";
import { readCircuit, readSolver } from "./keys-folder.ts";
import { type OperatorOptions, operatorSettings } from "./operator.ts";
import { runService, type ServerOptions } from "./serve.ts";

type NodeOptions = OperatorOptions & Pick<ServerOptions, "port" | "host" | "behindProxy"> & { keys: string };

/** Runs a node until it is stopped. */
export function runNode(
  options: NodeOptions,
  privateKey: Hex,
  onReady: (url: string) => void,
): Promise<never> {
  async function start(log: Logger): Promise<Service> {
    const deployment = await readDeployment(options.deployment);
    const settings = operatorSettings(deployment, options);
    await buildKernel();
    return startNode({
      ...{ ...settings, deployment, privateKey, log, behindProxy: options.behindProxy ?? false },
      lists: { ...settings.lists, mayStartBlank: isLocal(deployment) },
      rpcUrls: options.rpc ?? [deployment.rpcUrl],
      pollMs: options.poll,
      circuit: await readCircuit(options.keys, "settle"),
      solver: await readSolver(options.keys, "settle"),
    });
  }
  return runService(options, start, onReady);
}
