import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { valuesFor } from '../../src/harnesses/manifests/template.js';
import { createWorld } from '../support/world.js';

test('the entry of the server holds no "$" for an agent to expand, and still starts it', async () => {
  const world = createWorld();
  const home = world.directory('$HOME ${x} "q"');
  const server = world.write(`${home}/mcp.cjs`, 'console.log(process.env.NEXUS_HOME, process.env.NEXUS_TOKEN)');
  const mcp = { program: '/bin/sh', args: [server], env: { NEXUS_HOME: home, NEXUS_TOKEN: 'secret' } };

  const values = valuesFor({ scratch: world.root, mcp, asset: (file) => `${home}/${file}`, primer: '' }, undefined);

  expect(readFileSync(values.mcp_config!, 'utf8')).not.toContain('$');
  const { command, args, env } = JSON.parse(values.mcp_server!) as typeof mcp & { command: string };
  expect((await world.run(command, args, { env })).stdout).toBe(`${home} undefined`);
});

test("a manifest's own command for the server is given a script that Node can run", () => {
  const mcp = { program: '/bin/sh', args: ['/assets/mcp.sh', process.execPath], env: {} };
  const context = { scratch: createWorld().root, mcp, asset: (file: string) => `/assets/${file}`, primer: '' };

  const { mcp_server: entry } = valuesFor(context, { server: { command: ['{node}', '--no-warnings'] } } as never);

  expect(JSON.parse(entry!)).toMatchObject({ command: [process.execPath, '--no-warnings'], args: ['/assets/mcp.cjs'] });
});
