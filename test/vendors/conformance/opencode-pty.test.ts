import { opencodeRig } from '../rigs/opencode.js';
import { ptyDelivery } from './suite.js';

ptyDelivery(opencodeRig);
