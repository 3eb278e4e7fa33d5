import { readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { AjvJsonSchemaValidator } from '@modelcontextprotocol/sdk/validation/ajv';
import { expect, test } from 'vitest';
import { createWorld, REPOSITORY } from '../support/world.js';

interface Frame {
  from: 'nexus' | 'agent';
  id?: number;
  method?: string;
  params?: object;
  result?: object;
}

const SCHEMA = join(REPOSITORY, 'node_modules/@agentclientprotocol/sdk/schema/v1/schema.json');
const MANIFEST = `[command]
program = ${JSON.stringify(process.execPath)}
args = [${JSON.stringify(join(REPOSITORY, 'test/support/stand-in/sdk-agent.mjs'))}]
[options]
model = "large"
mode = "code"
fast = true
`;

/** What the schema finds wrong with each frame that Nexus sent. */
function faultsIn(wire: Frame[]) {
  // The validator warns of each format that it does not know, such as uint16.
  const plain = (key: string, value: unknown) => (key === 'format' && typeof value === 'string' ? undefined : value);
  const { $defs } = JSON.parse(readFileSync(SCHEMA, 'utf8'), plain) as {
    $defs: Record<string, { 'x-method'?: string }>;
  };
  const validator = new AjvJsonSchemaValidator();
  return wire.flatMap(({ from, id, method, params, result }, index) => {
    if (from === 'agent') return [];
    const about =
      method ?? wire.slice(0, index).findLast((each) => each.from === 'agent' && each.method && each.id === id)?.method;
    const type = Object.keys($defs).find(
      (name) => $defs[name]!['x-method'] === about && name.endsWith('Response') === !method,
    );
    const { errorMessage } = validator.getValidator({ $defs, $ref: `#/$defs/${type}` } as object)(params ?? result);
    return errorMessage ? `${type}: ${errorMessage}` : [];
  });
}

test("an agent made of ACP's own SDK runs, is cut and revives, and all that Nexus sends it fits the schema", async () => {
  const world = createWorld();
  const lines = (file: string) =>
    readFileSync(join(world.home, `${file}.jsonl`), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line) as Frame);
  world.write(join(world.nexusHome, 'harnesses/sdk.toml'), MANIFEST);
  await world.launch('--name', 'ada', '--permissions', 'allow', 'sdk');
  await world.dm('ada', 'hold on');
  await world.until('ada', 'busy');
  expect(await world.ask('ada', 'deploy', '--timing', 'interrupt')).toBe('allow_once decline');

  await world.nexus('stop', 'ada');
  const broken = world.write(join(world.home, 'broken'), '');
  expect((await world.failure(['dm', 'ada', 'again', '--wait'])).message).toMatch(
    /index is being rebuilt.*restart --fresh ada/,
  );
  rmSync(broken);
  expect(await world.dm('ada', 'again', '--wait')).toMatchObject({ answer: 'allow_once decline', contextLost: false });
  expect(await world.show('ada')).toMatchObject({ resumeId: 'sdk-1', model: 'large' });

  const wire = lines('wire');
  const requests = wire.filter(({ from, method, id }) => from === 'nexus' && method && id !== undefined);
  const sent = (name: string) =>
    requests.filter(({ method }) => method === `session/${name}`).map(({ params }) => params);
  expect(faultsIn(wire)).toEqual([]);
  // The SDK drops a field that it does not know.
  expect(lines('parsed')).toMatchObject(requests.map(({ method, params }) => ({ method, params })));
  const systemPrompt = {
    mode: 'append',
    content: [{ text: expect.stringContaining('You are the agent "ada"') as string }],
  };
  expect([...sent('new'), sent('resume').at(-1)]).toMatchObject([{ systemPrompt }, { systemPrompt }]);
  expect(JSON.stringify(sent('prompt'))).not.toContain('You are the agent');
  expect(sent('set_config_option')).toMatchObject(['large', true, 'large', true].map((value) => ({ value })));
  expect(sent('set_mode')).toMatchObject([{ modeId: 'code' }, { modeId: 'code' }]);
});
