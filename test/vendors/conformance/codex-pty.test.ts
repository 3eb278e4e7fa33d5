import { codexRig } from '../rigs/codex.js';
import { ptyDelivery } from './suite.js';

ptyDelivery(codexRig);
