// Judges mano's proofs with ICS-23's own verifier. It reads a JSON list of cases, and writes a
// JSON list that says of each whether it holds.
package main

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"log"
	"os"

	ics23 "github.com/cosmos/ics23/go"
)

type hexBytes []byte

func (data *hexBytes) UnmarshalText(text []byte) (err error) {
	*data, err = hex.DecodeString(string(text))
	return err
}

// A proof as a node gives it.
type proof struct {
	Key, Value hexBytes
	Siblings   []hexBytes
}

// That Present leads to Root, or else that Absent would lie between the neighbours Left and Right.
type claim struct {
	Root, Absent         hexBytes
	Present, Left, Right *proof
}

func (given *proof) converted() *ics23.ExistenceProof {
	if given == nil {
		return nil
	}
	path := sha256.Sum256(given.Key)
	result := &ics23.ExistenceProof{Key: given.Key, Value: given.Value, Leaf: ics23.SmtSpec.LeafSpec}
	for depth := len(given.Siblings) - 1; depth >= 0; depth-- {
		step := &ics23.InnerOp{Hash: ics23.HashOp_SHA256, Prefix: []byte{1}}
		if path[depth/8]>>(7-depth%8)&1 == 1 {
			step.Prefix = append(step.Prefix, given.Siblings[depth]...)
		} else {
			step.Suffix = given.Siblings[depth]
		}
		result.Path = append(result.Path, step)
	}
	return result
}

func (c claim) holds() bool {
	root := ics23.CommitmentRoot(c.Root)
	if c.Present != nil {
		exists := &ics23.CommitmentProof_Exist{Exist: c.Present.converted()}
		whole := &ics23.CommitmentProof{Proof: exists}
		return ics23.VerifyMembership(ics23.SmtSpec, root, whole, c.Present.Key, c.Present.Value)
	}
	gap := &ics23.NonExistenceProof{Key: c.Absent, Left: c.Left.converted(), Right: c.Right.converted()}
	whole := &ics23.CommitmentProof{Proof: &ics23.CommitmentProof_Nonexist{Nonexist: gap}}
	return ics23.VerifyNonMembership(ics23.SmtSpec, root, whole, c.Absent)
}

func main() {
	var claims []claim
	if err := json.NewDecoder(os.Stdin).Decode(&claims); err != nil {
		log.Fatal(err)
	}
	verdicts := make([]bool, len(claims))
	for at, one := range claims {
		verdicts[at] = one.holds()
	}
	if err := json.NewEncoder(os.Stdout).Encode(verdicts); err != nil {
		log.Fatal(err)
	}
}
