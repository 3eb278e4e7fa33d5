// Revivals under the real direnv.
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { worldWith } from '../support/stand-in/install.js';

/** ada, launched in the shop and stopped, under a daemon that never knew her values. */
async function afterReboot() {
  const world = await worldWith();
  const [shop, blog] = [world.directory('shop'), world.directory('blog')];
  for (const [name, directory] of Object.entries({ shop, blog })) {
    world.write(join(directory, '.envrc'), `export DATABASE_URL=${name} ONLY_${name}=1`);
    expect(await world.run('direnv', ['allow', directory])).toMatchObject({ exitCode: 0 });
  }
  /** Runs a line that is typed at a prompt in a directory. */
  const type = (cwd: string, line: string) =>
    world.run('bash', ['-c', `eval "$(direnv export bash)"; ${line}`], { cwd });
  await type(shop, 'nexus launch --name ada stand-in');
  await world.nexus('stop', 'ada');
  await world.killDaemon();
  const variables = async () => {
    await world.ask('ada', '[[shell echo $DATABASE_URL $ONLY_shop $ONLY_blog > "$HOME/has"]]');
    return world.files(world.home).has;
  };
  return { world, shop, blog, type, variables };
}

test.each(['cd ../shop && nexus resume ada', 'cd ../shop && nexus restart ada', 'cd && nexus resume ada'])(
  "a shell that still has another project's variables lends none: %s",
  async (line) => {
    const { blog, type, variables } = await afterReboot();
    expect(await type(blog, line)).toMatchObject({ exitCode: 0 });
    expect(await variables()).toBe('shop 1\n');
  },
);

test('a restart straight after entering the project has its variables, and what the shell adds', async () => {
  const { world, type, variables } = await afterReboot();
  await type(world.home, 'cd ../shop && ONLY_blog=added nexus restart ada');
  expect(await variables()).toBe('shop 1 added\n');
});

test('an .envrc that is blocked is named', async () => {
  const { world, shop } = await afterReboot();
  world.write(join(shop, '.envrc'), 'export DATABASE_URL=edited');
  expect((await world.attempt(['resume', 'ada'])).stderr).toContain(`direnv did not load ${shop}`);
  expect(await world.nexus('log', 'ada')).toContain(`direnv did not load ${shop}`);
});
