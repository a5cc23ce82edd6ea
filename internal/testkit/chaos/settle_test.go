package chaos

import (
	"testing"
	"testing/synctest"

	"panetalk/hub"
)

func TestANoteThatMissesAPromptGetsAnotherAndOneThatNeverComesIsLost(t *testing.T) {
	const never = 0
	for _, arrives := range []int{1, 2, never} {
		synctest.Test(t, func(t *testing.T) {
			c, rounds := newTrial(), 0
			c.inRounds(func(number int) {
				rounds++
				c.promised(ann, promise{c.mail.ID, bob.address, hub.Advisory})
				if number == arrives {
					c.arrive(bob, c.text())
				}
			})
			verdict := c.judge()
			if arrives == never {
				if rounds != mostRounds || len(verdict) != 1 || verdict[0].kind != lost {
					t.Errorf("one that never came: %v after %d rounds", verdict, rounds)
				}
			} else if rounds != arrives || len(verdict) > 0 {
				t.Errorf("one that came in round %d: %v after %d rounds", arrives, verdict, rounds)
			}
		})
	}
}
