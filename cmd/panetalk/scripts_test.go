package main

import (
	"testing"

	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestScripts(t *testing.T) { rig.Scripts(t, "testdata/scripts/*.txtar") }
