import { quote } from 'shell-quote';
import { expect } from 'vitest';
import type { Adoptable } from '../../../src/protocol/adoption.js';
import type { Stage } from './stage.js';
import { sitAt } from './terminal.js';

/** A person opens a shell in tmux, and starts the vendor's TUI in it. */
export async function startByHand(stage: Stage, argv: string[] = []) {
  const { world, pair } = stage;
  const { rig } = pair;
  const shell = ['-x', '120', '-y', '40', '-P', '-F', '#{pane_id}', 'env', 'PS1=shell$ ', 'bash', '--norc'];
  const pane = await world.tmux('new-session', '-d', ...shell);
  const person = sitAt(stage, pane);
  await person.sees('shell$');
  await person.press(`kept=mine; ${quote([rig.harness, ...rig.argv('headed'), ...argv])}`, 'Enter');
  await person.sees(rig.tui.ready);

  const client = await world.client();
  const listed = async () => (await client.adoptable()).find((each) => each.pane === pane);

  /** Waits until "nexus adopt" says this of the pane. */
  async function isListedAs(wanted: Partial<Adoptable>) {
    await expect.poll(listed, { interval: 500 }).toMatchObject(wanted);
    return (await listed())!;
  }

  /** Types a prompt, and returns once the model has been asked. */
  async function say(prompt: string) {
    await person.type(prompt);
    await person.insist(['Enter'], () => Promise.resolve(stage.model.everSaw(prompt)));
  }

  return { ...person, pane, isListedAs, say };
}
