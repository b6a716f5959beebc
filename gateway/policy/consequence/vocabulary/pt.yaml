deeds:
  pay:
    alone: pagar, pague, comprar, doar, estornar, reembolsar, transferir, sacar, encomendar, assinar agora, renovar
    verbs: fazer, finalizar, confirmar, concluir, efetuar, realizar, fechar
    objects: pedido, pagamento, compra, encomenda, transferência, pix, dinheiro, assinatura
    warnings: cobrado, cobrada, debitado
  delete:
    alone: excluir, excluído, excluída, exclusão, apagar, deletar, remover, lixeira, revogar
    verbs: cancelar, encerrar, esvaziar, limpar
    objects: conta, assinatura, pasta, histórico, dados, lixeira
    warnings: ser desfeita, irreversível, excluído, excluída, excluídos, apagados
  send:
    alone: enviar, envie, encaminhar, reencaminhar, responder, comentar
    verbs: adicionar, postar, deixar
    objects: comentário, mensagem, resposta, avaliação
    warnings: enviado, enviada, receberão
  share:
    alone: compartilhar, partilhar, convidar
    verbs: adicionar, conceder, dar, tornar, alterar
    objects: membro, colaborador, acesso, permissão, proprietário, pessoas, convite
    warnings: terá acesso, terão acesso, qualquer pessoa com
  publish:
    alone: publicar, postar, implantar, tornar público, tornar pública
    warnings: publicado, publicada
  credentials:
    verbs: alterar, mudar, trocar, redefinir, atualizar, salvar, criar, gerar, definir, ativar, desativar
    objects: senha, palavra passe, chave, credenciais, duas etapas, dois fatores
fillers: o, os, as, um, uma, meu, minha, seu, sua, esse, essa
agreeing: sim, prosseguir, salvar, concluir, e
refusing: não, voltar, manter
preparing: rascunho, pré visualizar, visualizar, carrinho, cupom, pesquisar, entrar, próximo, copiar, restaurar
undoable: carrinho, cupom, marcador, formatação, seleção, alterações, pesquisa, busca
removing: remover, limpar
boxes: mensagem, resposta, comentário
opening: encaminhar
postponing: mais tarde, foi, sucesso
passwords: senha
signing in: entrar
