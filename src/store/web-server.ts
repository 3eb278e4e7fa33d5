// Which process serves a home's web page, so that a second `nexus web` only pairs, and `doctor` can tell.
import { existsSync, readFileSync } from 'node:fs';
import * as z from 'zod';
import { currentBuild } from '../install/build.js';
import { paths } from '../install/home.js';
import { processId } from '../protocol/agent.js';
import { parseJson } from '../system/json.js';
import { realPath } from '../system/paths.js';
import { identify, isAlive } from '../system/processes.js';
import { replaceFile } from './durable.js';

const webServer = processId.extend({
  home: z.string(),
  port: z.int(),
  build: z.string(),
  isService: z.boolean().default(false),
});

export type WebServer = z.infer<typeof webServer>;

export function noteWebServer(home: string, port: number, isService = false): void {
  const server = { ...identify(process.pid), home: realPath(home), port, build: currentBuild().id, isService };
  replaceFile(paths.webServer(home), [`${JSON.stringify(server)}\n`]);
}

/** The server of the home that this one is a copy of does not count. */
export function findWebServer(home: string): WebServer | undefined {
  const path = paths.webServer(home);
  const { data } = webServer.safeParse(existsSync(path) && parseJson(readFileSync(path, 'utf8')));
  return data?.home === realPath(home) && isAlive(data) ? data : undefined;
}
